# Lets plain `ctest` run in the bundle's folder, one test at a time.
include(${CMAKE_CURRENT_LIST_DIR}/tests.cmake)
