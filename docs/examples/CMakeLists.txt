# Each example checks its own results, and exits with 77 where there is no GPU.
function(add_example backend source library)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name}_${backend} ${source})
  target_link_libraries(example_${name}_${backend} PRIVATE ${library})
  add_test(NAME example.${name}.${backend} COMMAND example_${name}_${backend})
  set_tests_properties(example.${name}.${backend} PROPERTIES LABELS ${backend} SKIP_RETURN_CODE 77)
endfunction()

assay_emulated_copy(fused.cu emulated_fused)
add_example(emulator named.cpp assay_emulated)
add_example(emulator ${emulated_fused} assay_emulated)

if(ASSAY_HAS_CUDA)
  foreach(source named.cpp fused.cu ecosystem.cu)
    add_example(gpu ${source} assay::assay)
  endforeach()
endif()
