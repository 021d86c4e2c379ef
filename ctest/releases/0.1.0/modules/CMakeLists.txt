# Modules as their users built them: from the headers of their day, linking nothing of today's.
function(add_modules name version)
  foreach(kind right wrong)
    add_library(${name}_${kind} MODULE subject.c operations.c probe.c)
    target_include_directories(${name}_${kind} PRIVATE version${version})
    target_compile_definitions(${name}_${kind} PRIVATE VERSION=${version} MISTAKE=$<STREQUAL:${kind},wrong> ${ARGN})
    target_link_libraries(${name}_${kind} PRIVATE m)
    set_target_properties(${name}_${kind} PROPERTIES PREFIX "" SUFFIX .emulator.so C_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)
  endforeach()
endfunction()

add_modules(version1 1)
add_modules(version2 2)
add_modules(claims 2 CLAIMS)
