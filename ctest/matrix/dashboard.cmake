# ctest -S dashboard.cmake: runs the bundle's tests across this machine's GPUs, and leaves the results
# in a folder for `assay report`.
cmake_minimum_required(VERSION 3.21)

# CTest runs its script from the script's folder; the results belong where the user is.
set(CMAKE_CURRENT_SOURCE_DIR $ENV{PWD})
include(${CMAKE_CURRENT_LIST_DIR}/settings.cmake)
set(ENV{ASSAY_RESULTS} ${results})

set(gpus 1)
if(backend STREQUAL "gpu")
  if(DEFINED ENV{CUDA_VISIBLE_DEVICES})
    string(REGEX MATCHALL "[^,]+" devices "$ENV{CUDA_VISIBLE_DEVICES}")
  else()
    execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE listing ERROR_QUIET)
    string(REGEX MATCHALL "GPU [0-9]+:" devices "${listing}")
  endif()
  list(LENGTH devices gpus)
  if(gpus EQUAL 0)
    message(FATAL_ERROR "This runner has no GPU")
  endif()
endif()

cmake_host_system_information(RESULT CTEST_SITE QUERY HOSTNAME)
set(CTEST_BUILD_NAME "${subject}-${backend}-shard-${shard}-of-${shards}")
set(CTEST_SOURCE_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
# Not in the bundle, which may be read-only or shared with other runners.
set(CTEST_BINARY_DIRECTORY ${results}/ctest-${CTEST_BUILD_NAME})
set(CTEST_NIGHTLY_START_TIME "00:00:00 UTC")
# A script's default is 600 s. A shard may take hours, and the harness ends a case that hangs.
set(CTEST_TEST_TIMEOUT 0)
file(WRITE ${CTEST_BINARY_DIRECTORY}/CTestTestfile.cmake "include([==[${CMAKE_CURRENT_LIST_DIR}/tests.cmake]==])\n")

math(EXPR last "${gpus} - 1")
foreach(gpu RANGE ${last})
  list(APPEND slots "{\"id\": \"${gpu}\"}")
endforeach()
list(JOIN slots ", " slots)
file(WRITE ${CTEST_BINARY_DIRECTORY}/gpus.json
     "{\"version\": {\"major\": 1, \"minor\": 0}, \"local\": [{\"gpus\": [${slots}]}]}\n")

ctest_start(Nightly)
ctest_test(INCLUDE ${tests} PARALLEL_LEVEL ${gpus} RESOURCE_SPEC_FILE ${CTEST_BINARY_DIRECTORY}/gpus.json
           OUTPUT_JUNIT ${CTEST_BINARY_DIRECTORY}/junit.xml RETURN_VALUE failed)
if(cdash_url)
  ctest_submit(SUBMIT_URL ${cdash_url})
endif()
file(READ ${CTEST_BINARY_DIRECTORY}/junit.xml junit)
if(failed OR NOT junit MATCHES "<testcase")
  message(FATAL_ERROR "A test failed, or none ran: see ${results}")
endif()
