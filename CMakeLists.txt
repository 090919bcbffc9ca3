# The one build of the C code: libraries, tools and tests natively, loomc.wasm under Emscripten.
cmake_minimum_required(VERSION 3.16)
file(READ package.json manifest)
string(REGEX MATCH "\"version\": \"([0-9.]+)" ignored "${manifest}")
project(loomc VERSION ${CMAKE_MATCH_1} LANGUAGES C)

option(LOOMC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(LOOMC_SANITIZE_THREADS "Build with ThreadSanitizer, which excludes LOOMC_SANITIZE" OFF)
option(LOOMC_FUZZ "Build the fuzzer too, which takes clang and LOOMC_SANITIZE" OFF)
option(LOOMC_WERROR "Treat warnings as errors" OFF)
option(LOOMC_LTO "Optimize loomc.wasm as a whole, which is smaller but slow to link" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

function(compile_and_link_with)
  add_compile_options(${ARGV})
  add_link_options(${ARGV})
endfunction()

# Folded constants must not depend on whether the host fuses a multiply with an add.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${LOOMC_WERROR}>:-Werror>)
if(LOOMC_SANITIZE)
  compile_and_link_with(-fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(LOOMC_SANITIZE_THREADS)
  compile_and_link_with(-fsanitize=thread)
endif()
if(EMSCRIPTEN)
  set(CMAKE_C_FLAGS_RELEASE "")
  compile_and_link_with(-sSUPPORT_LONGJMP=wasm -mbulk-memory -mnontrapping-fptoint)
  if(LOOMC_LTO)
    # The linker optimizes bitcode unasked. Giving it -flto would only make Emscripten build a
    # second copy of its system libraries, which takes minutes.
    add_compile_options(-flto)
    compile_and_link_with(-Oz)
  else()
    compile_and_link_with(-O1)
  endif()
  if(EMSCRIPTEN_VERSION VERSION_LESS 3.1.56)
    # Debian 12 has 3.1.6, which spells sizes differently and takes our imports for mistakes.
    add_link_options(-sTOTAL_STACK=2MB -sINITIAL_MEMORY=5MB -sERROR_ON_UNDEFINED_SYMBOLS=0)
    # Its linker adds the calls of longjmp's helpers last, and misses those that it has optimized.
    set_source_files_properties(web/wasm_libc.c PROPERTIES COMPILE_OPTIONS -fno-lto)
  else()
    # Only a stack about to overflow reaches low memory. Functions in source order gzip better, and
    # so do data in one piece and equal alignment hints.
    string(JOIN "," passes --low-memory-unused --skip-pass=reorder-functions
      --skip-pass=memory-packing --ssa-nomerge --gufa-optimizing -Oz --merge-locals -Oz --dealign)
    add_link_options(-sSTACK_SIZE=2MB -sINITIAL_HEAP=2MB)
    if(LOOMC_LTO)
      add_link_options(-sBINARYEN_EXTRA_PASSES=${passes})
    endif()
  endif()
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
add_library(loomc STATIC ${core_sources})
target_include_directories(loomc PRIVATE src
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(loomc PUBLIC m)

# Each folder of targets/ is a library of its own, so that a program pays only for those it links.
# Its public headers are in its include/.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/targets targets/*)
foreach(family ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS targets/${family}/*.c)
  if(sources)
    add_library(loomc_target_${family} STATIC ${sources})
    target_include_directories(loomc_target_${family} PRIVATE src targets
      PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/targets/${family}/include>)
    target_link_libraries(loomc_target_${family} PUBLIC loomc)
    set_target_properties(loomc_target_${family} PROPERTIES EXPORT_NAME target_${family})
    list(APPEND target_libraries loomc_target_${family})
    string(APPEND families "FAMILY(${family})")
  endif()
endforeach()

# A program with every target. LOOMC_FAMILIES expands to FAMILY(name) for each.
function(add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${target_libraries} loomc)
  target_compile_definitions(${name} PRIVATE "LOOMC_FAMILIES=${families}")
endfunction()

if(EMSCRIPTEN)
  add_program(loomc_wasm web/wasm_libc.c web/wasm_entry.c)
  set_target_properties(loomc_wasm PROPERTIES OUTPUT_NAME loomc SUFFIX .wasm)
  # The stack comes first, so that overflowing it traps instead of overwriting data.
  target_link_options(loomc_wasm PRIVATE
    --no-entry -sSTANDALONE_WASM -sFILESYSTEM=0 -sASSERTIONS=0 -sMALLOC=emmalloc -Wl,--stack-first
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB)
  return()
endif()

add_program(loom-opt tools/loom_opt.c)
target_include_directories(loom-opt PRIVATE src targets)

enable_testing()
find_package(Threads REQUIRED)
file(GLOB tests CONFIGURE_DEPENDS tests/c/*_test.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_program(${name} ${source})
  target_include_directories(${name} PRIVATE src targets)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

file(GLOB fuzz_subjects CONFIGURE_DEPENDS tests/fuzz/subjects/*.c)
target_sources(findings_test PRIVATE ${fuzz_subjects})
if(LOOMC_FUZZ)
  # Edges alone guide it. Tracing comparisons halves its speed, and stack depths differ by run.
  foreach(library loomc ${target_libraries})
    target_compile_options(${library} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  endforeach()
  add_program(fuzz tests/fuzz/fuzz.c tests/fuzz/mutate.c ${fuzz_subjects})
  target_include_directories(fuzz PRIVATE src)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

# The example sees only the public headers, and links only one target.
add_executable(compile-example examples/compile.c)
target_link_libraries(compile-example PRIVATE loomc_target_wasm)
add_test(NAME example COMMAND compile-example ${PROJECT_SOURCE_DIR}/examples/saxpy.loom saxpy.wasm)

set(libraries loomc ${target_libraries})
install(TARGETS ${libraries} EXPORT loomc DESTINATION lib)
install(EXPORT loomc NAMESPACE loomc:: FILE loomcConfig.cmake DESTINATION lib/cmake/loomc)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(loomcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/loomcConfigVersion.cmake DESTINATION lib/cmake/loomc)
file(GLOB public_headers src/include/loomc targets/*/include/loomc)
install(DIRECTORY ${public_headers} DESTINATION include)
if(CMAKE_OBJCOPY AND NOT APPLE)
  list(TRANSFORM libraries REPLACE ".+" "lib\\0.a" OUTPUT_VARIABLE archives)
  install(CODE "
    set(nm \"${CMAKE_NM}\")
    set(objcopy \"${CMAKE_OBJCOPY}\")
    set(renames \"${PROJECT_BINARY_DIR}/renames.txt\")
    set(archives ${archives})
    include(\"${PROJECT_SOURCE_DIR}/cmake/prefix_symbols.cmake\")")
endif()
