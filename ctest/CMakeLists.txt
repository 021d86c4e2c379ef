# The tests that are about the project as a whole.

add_test(NAME layout.dependency_rule
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/CheckDependencyRule.cmake)
set_tests_properties(layout.dependency_rule PROPERTIES LABELS unit)

if(ASSAY_INSTALL AND NOT ASSAY_SANITIZE)
  set(journeys tutorial nightly old_cmake subject_build)
  if(ASSAY_HAS_CUDA)
    list(APPEND journeys installed_library)
  endif()
  foreach(journey IN LISTS journeys)
    add_test(NAME journey.${journey} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/journeys/${journey} ${PROJECT_BINARY_DIR})
    set_tests_properties(journey.${journey} PROPERTIES LABELS journey RESOURCE_LOCK installing)
  endforeach()
  add_subdirectory(releases)
endif()
