# Each target installs what it needs into .venv, which borrows PyTorch from $(PYTHON) if that has it.
# Else it gets the newest, or the one that TORCH names: make test TORCH=torch==2.11.0
# STRICT=1, as in CI, makes an error of a compiler's warning, and of a test that lacks a tool.
PYTHON ?= python3
PYTEST_FLAGS ?=
BIN := .venv/bin

COMMA := ,
PROGRAMS ?= 1000
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= lexer host_code host_text signature recipe
IN_VENV := PATH="$(CURDIR)/$(BIN):$$PATH"
PYTEST := -m pytest -n auto --maxprocesses 8

# What a new PyTorch is most likely to break. The golden files are opened in the last two.
NEWEST_TESTS := test_import.py test_launch.py test_autograd.py host shipping pytorch graphs test_autotune.py

.PHONY: demo test check oracle writes newest wheel lint sanitize tsan fuzz clean

demo:
	$(PYTHON) tools/prepare.py demo
	$(BIN)/python examples/demo.py

# Runs the C++ tests that the filter $(1) picks, and then pytest with the flags $(2).
define run_tests
	$(PYTHON) tools/prepare.py test
	@if [ -x build/package/tests/cpp/cukiln_tests ]; then \
	  $(IN_VENV) GTEST_FILTER='$(1)' ctest --test-dir build/package --output-on-failure; \
	else echo "The C++ tests are left out: GoogleTest is not installed."; [ -z "$(STRICT)" ]; fi
	$(IN_VENV) $(BIN)/python $(PYTEST) $(2) $(PYTEST_FLAGS)
endef

test:
	$(call run_tests,*,)

# For every day: all but the slow tests. In C++, those are the suites named Slow...
check:
	$(call run_tests,-Slow*,-m "not slow" --no-cross-compile)

# Random sources, under nvcc and under both backends. `make test` tries the first twelve.
oracle:
	$(PYTHON) tools/prepare.py test
	$(IN_VENV) $(BIN)/python $(PYTEST) tests/python/meaning/test_generated.py --programs $(PROGRAMS)

# The tests that are not slow, in debug mode, where a store to a tensor that was found unwritten fails.
writes:
	$(PYTHON) tools/prepare.py test
	$(IN_VENV) $(BIN)/python $(PYTEST) -p found_writes --no-cross-compile -m "not slow" $(PYTEST_FLAGS)

# The same build of cukiln, in a second environment that has the newest PyTorch. Of the slow tests
# it runs those marked `newest`; NEWEST_MARKS="" runs them all.
NEWEST_MARKS ?= not slow or newest
newest:
	$(PYTHON) tools/prepare.py newest
	PATH="$(CURDIR)/build/newest/bin:$(CURDIR)/$(BIN):$$PATH" build/newest/bin/python $(PYTEST) \
	  --no-cross-compile -m "$(NEWEST_MARKS)" $(NEWEST_TESTS:%=tests/python/%) $(PYTEST_FLAGS)

# Its tag has the oldest glibc that the code allows, so build it on the oldest system to be served.
wheel:
	$(PYTHON) tools/prepare.py wheel
	$(IN_VENV) auditwheel repair --wheel-dir dist build/wheel/*.whl

lint:
	$(PYTHON) tools/prepare.py lint
	$(BIN)/python tools/lint.py

# Builds the targets $(2) in build/<this target>, with the CMake options $(1).
define instrumented
	$(PYTHON) tools/prepare.py tools
	$(IN_VENV) cmake -S . -B build/$@ -G Ninja -DCMAKE_BUILD_TYPE=None \
	  -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python" -DCUKILN_WERROR=$(if $(STRICT),ON,OFF) $(1)
	$(IN_VENV) cmake --build build/$@ --target $(2)
endef

# The C++ tests under AddressSanitizer and UndefinedBehaviorSanitizer, but for the slow ones, and
# the one that needs valgrind, which cannot run a sanitized program. ASan may misread the bounds of
# a loaded kernel's thread-local variables, and its leak check then crashes, so it is kept from them.
sanitize:
	$(call instrumented,-DCUKILN_TESTS=ON -DCUKILN_SANITIZE=address$(COMMA)undefined,cukiln_tests)
	$(IN_VENV) GTEST_FILTER='-Slow*:Cache.AnotherProcessorCompilesAgain' \
	  ASAN_OPTIONS=intercept_tls_get_addr=0 \
	  ctest --test-dir build/$@ --output-on-failure

tsan:
	$(call instrumented,-DCUKILN_TESTS=ON -DCUKILN_SANITIZE=thread,cukiln_tests)
	$(IN_VENV) GTEST_FILTER='Threads.*' ctest --test-dir build/$@ --output-on-failure

# This needs clang++ with libFuzzer. An input that fails is saved in build/fuzz.
fuzz:
	$(call instrumented,-DCUKILN_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++ \
	  -DCUKILN_SANITIZE=address$(COMMA)undefined,$(FUZZ_TARGETS:%=fuzz_%))
	set -e; for name in $(FUZZ_TARGETS); do \
	  mkdir -p build/$@/corpus/$$name; \
	  build/$@/tests/fuzz/fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -max_len=3000 -timeout=60 \
	    -dict=tests/fuzz/words.dict -artifact_prefix=build/$@/$$name- \
	    build/$@/corpus/$$name tests/fuzz/seeds benchmarks/kernels examples/linking; \
	done

clean:
	rm -rf .venv build dist demo.png
