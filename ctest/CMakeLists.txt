# The tests that are about the project as a whole.

add_test(NAME layout.dependency_rule
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/CheckDependencyRule.cmake)
set_tests_properties(layout.dependency_rule PROPERTIES LABELS unit)
