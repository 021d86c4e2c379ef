assay_emulated_copy(every_type.cu emulated)
add_library(assay_every_type_emulated OBJECT ${emulated})
target_link_libraries(assay_every_type_emulated PRIVATE assay_kernels assay_emulator)

foreach(architecture 75 80 86 89 90 100 120)
  if(ASSAY_HAS_CUDA AND (architecture LESS 100 OR CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8))
    add_test(NAME compile.sm_${architecture}
      COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER} -DARCHITECTURE=sm_${architecture}
              -P ${CMAKE_CURRENT_SOURCE_DIR}/CompileEveryKernel.cmake)
    set_tests_properties(compile.sm_${architecture} PROPERTIES LABELS compile)
  endif()
endforeach()
