# The bundle's tests, for CTest. docs/nightly.md lists the environment variables that shape them.

set(bundle ${CMAKE_CURRENT_LIST_DIR})
include(${bundle}/lib/cmake/assay/AssayLawTests.cmake)
include(${bundle}/settings.cmake)

if(shard STREQUAL "all")
  math(EXPR last "${shards} - 1")
  foreach(each RANGE ${last})
    list(APPEND own_shards ${each})
  endforeach()
else()
  string(REPLACE "," ";" own_shards ${shard})
endif()
separate_arguments(check_args UNIX_COMMAND "${check_args}")

foreach(each IN LISTS own_shards)
  add_test(shard.${each} ${ASSAY_ON_GPU} ${bundle}/bin/assay check --backend ${backend} --subject ${subject}
           --seed ${seed} --cases ${cases} --shard ${each}/${shards} --out ${results} ${check_args})
  if(backend STREQUAL "gpu")
    assay_use_a_gpu(shard.${each})
  endif()
endforeach()

# The fixed tests run once for all the shards.
list(FIND own_shards 0 place_of_first)
if(place_of_first EQUAL -1)
  return()
endif()

set(ENV{ASSAY_REQUIRE_GPU} 1)
if(NOT subject STREQUAL "assay")
  return()
endif()
assay_add_law_tests(laws ${bundle}/bin/assay-tests --backend ${backend} --regressions ${bundle}/share/assay/regressions)

if(backend STREQUAL "gpu")
  file(GLOB programs ${bundle}/tests/*)
  foreach(program IN LISTS programs)
    get_filename_component(name ${program} NAME)
    add_test(${name} ${ASSAY_ON_GPU} ${program})
    assay_use_a_gpu(${name})
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endforeach()
endif()
