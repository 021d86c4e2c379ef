# Compiles every_type.cu with NVCC for ARCHITECTURE, and fails if the headers define a kernel that
# the result lacks.

set(include ${CMAKE_CURRENT_LIST_DIR}/../include)
set(cubin every_type.${ARCHITECTURE}.cubin)
execute_process(
  COMMAND ${NVCC} -std=c++20 -arch=${ARCHITECTURE} -Werror=all-warnings -cubin -I${include}
          ${CMAKE_CURRENT_LIST_DIR}/every_type.cu -o ${cubin}
  COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS ${cubin} compiled REGEX "^\\.text\\.")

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
