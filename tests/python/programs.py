"""Seeded random sources that mix declarations, macros, pragmas, templates and host code.

Each piece adds text, and constant expressions whose values depend on all of that text.
"""

import random

from oracle import probe

NUMBERS = ["char", "short", "int", "long", "long long", "unsigned", "float", "double", "bool"]
NAMED = ["int8_t", "uint16_t", "int64_t", "size_t", "float2", "float3", "int4", "double2", "dim3"]
NAMED += ["half", "half2", "void*", "cudaStream_t", "__int128", "wchar_t", "char16_t"]
CONTAINERS = ["std::vector<float>", "std::string", "std::map<int, int>", "std::shared_ptr<int>"]
CONDITIONS = [
    *("defined(__CUDACC__)", "defined(__NVCC__)", "defined(__GNUC__)", "defined(_WIN32)"),
    *("defined(__clang__)", "defined(__unix__)", "__cplusplus >= 201703L", "defined(NDEBUG)"),
    *("INT_MAX > 40000", "UINTPTR_MAX == UINT64_MAX", "LONG_MAX > INT_MAX", "CHAR_BIT == 8"),
    *("FLT_MANT_DIG == 24", "defined(M_PI)", "defined(assert)", "defined(EXIT_FAILURE)"),
    *("CUDART_VERSION >= 11000", "__CUDACC_VER_MAJOR__ > 10", "defined(__CUDA_FP16_H__)"),
    *("__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__", "defined(__SIZEOF_INT128__)", "NO_SUCH > 0"),
    *("__has_include(<vector>)", "__has_include(<no_such.h>)", "defined(__cpp_if_constexpr)"),
]
PACKED = "__attribute__((packed))"
HEADERS = "cassert cfloat climits cmath cstdint cstdio cstdlib iostream map memory stdexcept string"
HEADERS += " type_traits vector cuda_fp16.h"
HOST_BODIES = [
    "float* p; cudaMalloc(&p, 4); cudaFree(p);",
    'std::cout << "{" << std::endl;',
    'try { throw std::runtime_error("}"); } catch (...) {}',
    "std::vector<int> all{1, 2}; for (int each : all) (void)each;",
    'FILE* file = fopen("a", "r"); if (file) fclose(file);',
    "idle<<<dim3(1, 2), 32, 0, 0>>>();",
]


class Program:
    def __init__(self, seed, pieces=24):
        self.random = random.Random(seed)
        self.lines = [f"#include <{name}>" for name in HEADERS.split()]
        self.lines.append("__global__ void idle() {}")
        self.expressions, self.types, self.macros, self.count = [], [], [], 0
        kinds = [self.structure, self.structure, self.enumeration, self.macro, self.condition]
        kinds += [self.overloads, self.trait, self.constant, self.host_code, self.lookup]
        for _ in range(pieces):
            self.pick(kinds)()
        self.structure()

    @property
    def source(self):
        main = "int main() { probe<<<1, 1>>>(nullptr); }\n"
        return "\n".join(self.lines) + probe(self.expressions) + main

    def pick(self, choices):
        return self.random.choice(choices)

    def maybe(self, text, chance=0.3):
        return text if self.random.random() < chance else ""

    def name(self, *stems):
        self.count += 1
        return f"{self.pick(stems)}{self.count}"

    def number(self):
        return self.pick([str(self.random.randint(1, 9))] * 2 + self.macros[-2:])

    def member(self, index, is_packed):
        if self.maybe("bits", 0.15):
            return f"{self.pick(['unsigned', 'short', 'long'])} m{index} : {self.pick([1, 5, 13])};"
        if self.maybe("container", 0.08):
            return f"{self.pick(CONTAINERS)} m{index};"
        extent = self.maybe(f"[{self.number()}]")
        if is_packed:
            return f"{self.pick(NUMBERS + NAMED)} m{index}{extent};"
        aligned = self.maybe(f"__align__({self.pick([2, 4, 8, 32])})", 0.15)
        return f"{aligned} {self.pick(NUMBERS + NAMED + self.types)} m{index}{extent};"

    def method(self):
        name = self.name("method", "Get_")
        return self.pick(
            [
                f"void {name}() {{ {self.pick(HOST_BODIES)} }}",
                f"virtual void {name}(std::string) {{ {self.pick(HOST_BODIES)} }}",
                f"__host__ int {name}() const;",
                f"static std::string {name}() {{ return {{}}; }}",
                f"__host__ __device__ int {name}() const {{ return 1; }}",
                f"using {name} = std::vector<int>;",
            ]
        )

    def structure(self):
        """A packed one has no base, no aligned member, and no virtual function beside a member with
        constructors: there nvcc's two sides disagree."""
        name = self.name("Shape", "BOX_", "node_")
        packing = self.pick([None] * 4 + ["pragma", "operator", "attribute"])
        parts = [self.member(index, packing) for index in range(self.random.randint(1, 4))]
        parts += [self.method() for _ in range(self.pick([0, 0, 1, 2]))]
        if packing == "attribute" and any(part.startswith(("half", "dim3")) for part in parts):
            parts = [part.removeprefix("virtual ") for part in parts]
        self.random.shuffle(parts)
        size = self.pick([4, 8, 16, 32, 64])
        before = self.maybe(self.pick([f"__align__({size})", f"__attribute__((aligned({size})))"]))
        after = "" if before else self.maybe(f"__align__({size})")
        if packing == "attribute":
            before, after = self.pick([(PACKED, ""), ("", PACKED)])
        base = self.maybe(f": {self.pick(self.types)}" if self.types and not packing else "", 0.3)
        text = f"struct {before} {name} {base} {{ {' '.join(parts)} }} {after};"
        if not (base or before) and self.maybe("typedef", 0.2) and "(" not in " ".join(parts):
            text = f"typedef struct {{ {' '.join(parts)} }} {after} {name};"
        pack = f"pack(push, {self.pick([1, 2, 4])})"
        self.lines += {
            "pragma": [f"#pragma {pack}", text, "#pragma pack(pop)"],
            "operator": [f'_Pragma("{pack}") {text} _Pragma("pack(pop)")'],
        }.get(packing, [text])
        self.types.append(name)
        self.expressions += [f"sizeof({name})", f"alignof({name})"]

    def enumeration(self):
        name, first, last = self.name("Kind"), self.name("kA"), self.name("kB")
        base = self.pick(["", ": char", ": uint16_t", ": long"])
        self.lines.append(f"enum {name} {base} {{ {first} = {self.number()}, {last} }};")
        self.expressions += [f"sizeof({name})", last]

    def macro(self):
        name, value = self.name("SIZE_", "tile"), self.random.randint(1, 9)
        self.lines.append(f"#define {name} {value}")
        if self.maybe("push", 0.5):
            inner = self.name("kInner")
            self.lines += [f'#pragma push_macro("{name}")', f"#undef {name}", f"#define {name} 11"]
            self.lines.append(f"constexpr int {inner} = {name};")
            self.host_code()
            self.lines.append(self.maybe(f'#pragma pop_macro("{name}")', 0.8))
            self.expressions.append(inner)
        if self.maybe("paste"):
            make = self.name("MAKE_")
            self.lines.append(f"#define {make}(a, ...) constexpr int a##_made[] = {{__VA_ARGS__}};")
            self.lines.append(f"{make}(v{self.count}, {name}, 2, {self.number()})")
            self.expressions.append(f"sizeof(v{self.count}_made)")
        self.macros.append(name)
        self.expressions.append(name)

    def condition(self):
        name = self.name("Chosen")
        tests = self.random.sample(CONDITIONS + [f"{each} > 4" for each in self.macros], 3)
        first = f"{self.maybe('!')}({tests[0]}) {self.pick(['&&', '||'])} {tests[1]}"
        for start, type_ in zip(
            [f"#if {first}", f"#elif {tests[2]}", "#else"], ["char", "short", "long"], strict=True
        ):
            self.lines += [start, f"typedef {type_} {name};"]
        self.lines.append("#endif")
        self.expressions.append(f"sizeof({name})")

    def overloads(self):
        name, space = self.name("choose", "PICK_"), self.name("inner")
        types = ["int", "double", *self.random.sample(["long", "long long", "float", "char"], 2)]
        self.random.shuffle(types)
        for value, type_ in enumerate(types):
            marks = self.pick(["__device__", "__host__ __device__", "static __device__ inline"])
            spelling = self.pick([name, f"({name})"])
            text = self.pick(
                [
                    f"{marks} int {spelling}({type_}) {{ return {value}; }}",
                    f"{marks} auto {name}({type_}) -> int {{ return {value}; }}",
                ]
            )
            moved = f"namespace {space} {{ {text} }} using {space}::{name};"
            self.lines.append(self.pick([text, text, moved]))
            host = self.pick([*CONTAINERS, "const char*"])
            extra = ", int" * value
            self.lines.append(
                self.maybe(f"void {name}({host}{extra}) {{ {self.pick(HOST_BODIES)} }}")
            )
        calls = [*types, "short", "float", "bool", *["int64_t"] * ("long" in types)]
        self.expressions += [f"{name}(({type_})1)" for type_ in self.random.sample(calls, 3)]

    def trait(self):
        name = self.name("Trait", "traits_")
        self.lines.append(f"template <class T> struct {name} {{ enum {{ value = sizeof(T) }}; }};")
        special = self.random.sample(NUMBERS + CONTAINERS + self.types, 3)
        for value, type_ in enumerate(special, 100):
            self.lines.append(
                f"template <> struct {name}<{type_}> {{ enum {{ value = {value} }}; }};"
            )
            if self.maybe("between"):
                self.host_code()
        self.lines.append(
            f"template <class T> struct {name}<T*> {{ enum {{ value = 1000 + {name}<T>::value }}; }};"
        )
        asked = [each for each in special if each not in CONTAINERS] + ["int64_t", "size_t"]
        self.expressions += [f"{name}<{self.pick(asked)}{self.maybe('*')}>::value" for _ in "ab"]

    def constant(self):
        name, value = self.name("limit", "K_"), f"{self.number()} * {self.number()}"
        self.lines.append(
            self.pick(
                [
                    f"const int {name} = {value};",
                    f"static constexpr long unused{name} = 0, {name}{{{value}}};",
                    f"const unsigned {name}({value});",
                    f"namespace {{ constexpr auto {name} = {value}; }}",
                    f'extern "C" {{ enum {{ {name} = {value} }}; }}',
                    f"constexpr int of_{name}(int v) {{ return v ? v : throw 1; }}\n"
                    f"constexpr int {name} = of_{name}({value});",
                ]
            )
        )
        self.expressions.append(name)

    def lookup(self):
        """An inner name hides an outer one, and an argument's namespace is searched."""
        space, name, tag = self.name("space"), self.name("size"), self.name("Tag")
        inner = self.pick([f"constexpr int {name} = 2;", f"enum {{ {name} = 3 }};", ""])
        self.lines += [
            f"constexpr int {name} = 1;",
            f"namespace {space} {{ inline namespace v1 {{ {inner} struct {tag} {{}}; }}",
            f"void log_{name}() {{ {self.pick(HOST_BODIES)} }}",
            f"__device__ int found({tag}) {{ return {name}; }}",
            f"__device__ int operator-({tag}) {{ return -{name}; }} }}",
        ]
        self.expressions += [f"found({space}::{tag}())", f"-{space}::{tag}()"]

    def host_code(self):
        name, body = self.name("host", "RUN_"), self.pick(HOST_BODIES)
        self.lines.append(
            self.pick(
                [
                    f"void {name}() {{ {body} }}",
                    f"template <class T> void {name}(T) {{ {body} }}\ntemplate void {name}(int);",
                    f"class {name} {{ std::string s; public: {name}() : s{{}} {{ {body} }} }} a{name};",
                    f'static std::map<std::string, int> {name} = {{{{"a", 1}}}};',
                    f"auto {name} = [] {{ {body} }};",
                    f"#define DO_{name}(f) static void f() {{ {body} }}\nDO_{name}({name})",
                ]
            )
        )
