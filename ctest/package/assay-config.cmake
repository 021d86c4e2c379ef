# find_package(assay [COMPONENTS library harness])
#   library  assay::assay, the kernels. It needs only the CUDA toolkit.
#   harness  assay_add_subject() and assay::command. It needs Boost.Context, and no CUDA.
# With no components named, it gives whichever can be had.

set(assay_library_FOUND FALSE)
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/assay-library.cmake)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/assay-library.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/Cuda20.cmake)
    set(assay_library_FOUND TRUE)
  endif()
endif()

set(assay_harness_FOUND FALSE)
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/assay-harness.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/assay-harness.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/AssaySubject.cmake)
  get_target_property(assay_emulate_program assay::emulate LOCATION)
  set_property(GLOBAL PROPERTY ASSAY_EMULATE_PROGRAM ${assay_emulate_program})
  set(assay_harness_FOUND TRUE)
endif()

foreach(component IN LISTS assay_FIND_COMPONENTS)
  if(assay_FIND_REQUIRED_${component} AND NOT assay_${component}_FOUND)
    set(assay_FOUND FALSE)
    set(assay_NOT_FOUND_MESSAGE "Assay's ${component} is not installed here, or (for the library) no CUDA toolkit was found")
  endif()
endforeach()
if(NOT assay_library_FOUND AND NOT assay_harness_FOUND)
  set(assay_FOUND FALSE)
  set(assay_NOT_FOUND_MESSAGE "Assay's library needs the CUDA toolkit, 12 or later, and none was found")
endif()
