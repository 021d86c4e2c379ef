# What each release promised, tried from outside on today's installed tree. A folder named for the
# release holds a user's CMake project, and the unittest files test_*.py that use what it builds.

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME release.install COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DPREFIX=${prefix}
         -P ${CMAKE_CURRENT_SOURCE_DIR}/Install.cmake)
set_tests_properties(release.install PROPERTIES LABELS release FIXTURES_SETUP installed RESOURCE_LOCK installing)

set(compilers -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
if(ASSAY_HAS_CUDA)
  list(APPEND compilers -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER})
  string(REPLACE ";" "\;" architectures "${CMAKE_CUDA_ARCHITECTURES}")
endif()

file(GLOB projects CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(project IN LISTS projects)
  cmake_path(GET project PARENT_PATH release)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${release})
  set(built ${prefix}/users/${release})  # so that a new install leaves no stale object
  add_test(NAME release.${release}.build
    COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${source} ${built} --build-generator ${CMAKE_GENERATOR}
            --build-noclean --build-options -DCMAKE_PREFIX_PATH=${prefix} ${compilers})
  set_tests_properties(release.${release}.build PROPERTIES LABELS release ENVIRONMENT "CUDAARCHS=${architectures}"
                       FIXTURES_REQUIRED installed FIXTURES_SETUP built_${release})

  file(GLOB files CONFIGURE_DEPENDS ${source}/test_*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM module)
    string(REGEX REPLACE "^test_" "release.${release}." test ${module})
    add_test(NAME ${test} COMMAND ${ASSAY_TEST_PYTHON} -m unittest --verbose ${module} WORKING_DIRECTORY ${source})
    set(environment PIN_PREFIX=${prefix} PIN_BUILT=${built} PIN_CUDA=$<BOOL:${ASSAY_HAS_CUDA}>
                    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1 ASSAY_PYTHON=${ASSAY_TEST_PYTHON})
    set_tests_properties(${test} PROPERTIES LABELS release ENVIRONMENT "${environment}"
      FIXTURES_REQUIRED built_${release} SKIP_REGULAR_EXPRESSION "\nOK \\(skipped" FAIL_REGULAR_EXPRESSION "Ran 0 tests")
  endforeach()
endforeach()
