cmake_minimum_required(VERSION 3.22)
project(cukiln VERSION 0.2.0 LANGUAGES CXX)

option(CUKILN_PYTHON "Build the Python extension" OFF)
option(CUKILN_TESTS "Build the C++ tests" OFF)
option(CUKILN_FUZZ "Build the fuzz targets, with clang" OFF)
option(CUKILN_WERROR "Treat warnings as errors" OFF)
set(CUKILN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CUKILN_WARNINGS -Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${CUKILN_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13
   AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  # Optimising `"a" + std::string(b)`, GCC 12 sees copies that overlap where there are none.
  list(APPEND CUKILN_WARNINGS -Wno-restrict)
endif()

include(cmake/dependencies.cmake)
include(cmake/prelude.cmake)
if(CUKILN_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "^src/(programs|python|torch/deploy)/")
add_library(cukiln SHARED ${sources} ${CUKILN_PRELUDE_SOURCE})
add_library(cukiln::cukiln ALIAS cukiln)
target_compile_features(cukiln PUBLIC cxx_std_20)
target_compile_options(cukiln PRIVATE ${CUKILN_WARNINGS} -fno-semantic-interposition)
set_source_files_properties(src/stored/archive.cpp PROPERTIES
                            COMPILE_DEFINITIONS CUKILN_VERSION="${PROJECT_VERSION}")
target_include_directories(cukiln
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src)
target_link_libraries(cukiln PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads ${CMAKE_DL_LIBS})
# Worker threads and captured graphs outlive any dlclose, so the library is never unloaded.
target_link_options(cukiln PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
if(CUKILN_SANITIZE)
  # Reading these is most of the work of a build that does not optimise.
  target_precompile_headers(cukiln PRIVATE <algorithm> <filesystem> <functional> <map> <memory>
                            <mutex> <optional> <set> <span> <sstream> <variant> <vector>)
endif()

add_library(cukiln_torch SHARED src/torch/deploy/register.cpp)
add_library(cukiln::torch ALIAS cukiln_torch)
set_target_properties(cukiln_torch PROPERTIES EXPORT_NAME torch INSTALL_RPATH "$ORIGIN")
target_compile_options(cukiln_torch PRIVATE ${CUKILN_WARNINGS})
target_include_directories(cukiln_torch PRIVATE src)
target_link_libraries(cukiln_torch PRIVATE cukiln)
# A program calls nothing in it, so the linker would drop it.
target_link_options(cukiln_torch INTERFACE LINKER:--no-as-needed)

add_executable(cukiln-nvrtc src/programs/nvrtc.cpp)
set_target_properties(cukiln-nvrtc PROPERTIES INSTALL_RPATH "$ORIGIN")
target_compile_options(cukiln-nvrtc PRIVATE ${CUKILN_WARNINGS})
target_include_directories(cukiln-nvrtc PRIVATE src)
target_link_libraries(cukiln-nvrtc PRIVATE cukiln)

include(cmake/install.cmake)

if(CUKILN_PYTHON)
  add_subdirectory(src/python)
endif()
if(CUKILN_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(CUKILN_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
