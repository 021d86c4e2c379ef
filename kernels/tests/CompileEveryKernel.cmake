# Compiles every_type.cu with NVCC for ARCHITECTURE, and fails if the headers define a kernel that
# the result lacks, or if any kernel has a read-only load.

set(include ${CMAKE_CURRENT_LIST_DIR}/../include)
set(cubin every_type.${ARCHITECTURE}.cubin)
file(MAKE_DIRECTORY ${ARCHITECTURE})
execute_process(
  COMMAND ${NVCC} -std=c++20 -arch=${ARCHITECTURE} -Werror=all-warnings -cubin --keep --keep-dir ${ARCHITECTURE} -I${include}
          ${CMAKE_CURRENT_LIST_DIR}/every_type.cu -o ${cubin}
  COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS ${cubin} compiled REGEX "^\\.text\\.")

# Such a load is outside the memory model, so it may move above the wait for the previous launch.
file(STRINGS ${ARCHITECTURE}/every_type.ptx read_only_loads REGEX "ld\\.global\\.nc")
if(read_only_loads)
  message(SEND_ERROR "A kernel has a read-only load: see ${ARCHITECTURE}/every_type.ptx")
endif()

file(GLOB_RECURSE headers ${include}/*.cuh)
set(kernels)
foreach(header IN LISTS headers)
  file(READ ${header} source)
  string(REGEX MATCHALL "__global__[^{;]*" signatures "${source}")
  foreach(signature IN LISTS signatures)
    if(NOT signature MATCHES "([a-z_0-9]+)\\([ \n]*const __grid_constant__")
      message(FATAL_ERROR "${header}: cannot find the name of the kernel in: ${signature}")
    endif()
    list(APPEND kernels ${CMAKE_MATCH_1})
  endforeach()
endforeach()
if(NOT kernels)
  message(FATAL_ERROR "${include} defines no kernels")
endif()

foreach(kernel IN LISTS kernels)
  string(LENGTH ${kernel} length)
  if(NOT compiled MATCHES "detail${length}${kernel}")
    message(SEND_ERROR "every_type.cu does not instantiate ${kernel}")
  endif()
endforeach()
list(LENGTH kernels count)
message(STATUS "Compiled all ${count} kernels for ${ARCHITECTURE}")
