cmake_minimum_required(VERSION 4.4)
project(landfall VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "landfall needs GCC 16 or later; found ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
endif()

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)
include(cmake/grammars.cmake)

# Each folder is a library that may use only the folders before it.
foreach(folder base catalog rows postgres compiler sources targets stages report control agents operations frontends)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${folder}/CMakeLists.txt)
    add_subdirectory(src/${folder})
  endif()
endforeach()
add_subdirectory(providers)
# No row passes through these, and their templates take much longer to compile at -O2.
foreach(target landfall_control landfall_agents landfall_operations landfall_frontends finance_impact)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
add_subdirectory(bench)
