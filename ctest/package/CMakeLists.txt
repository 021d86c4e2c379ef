# What `cmake --install` and CPack deliver. The components are:
#   library   the kernels
#   harness   the command, its subjects and the emulator
#   runtime   the shared libraries that the harness links, which a .deb depends on instead
#   bundle    what CTest needs to run the harness on a machine with no build tools

include(CMakePackageConfigHelpers)
set(cmake_destination lib/cmake/assay)
write_basic_package_version_file(assay-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(config assay-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/assay-config-version.cmake)

if(ASSAY_LIBRARY AND ASSAY_HAS_CUDA)
  set_target_properties(assay_planner PROPERTIES EXPORT_NAME planner)
  set_target_properties(assay_kernels PROPERTIES EXPORT_NAME kernels)
  install(TARGETS assay assay_planner assay_kernels EXPORT assay-library
          ARCHIVE DESTINATION lib COMPONENT library INCLUDES DESTINATION include)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/lib/include/ ${PROJECT_SOURCE_DIR}/kernels/include/
          DESTINATION include COMPONENT library)
  install(EXPORT assay-library NAMESPACE assay:: DESTINATION ${cmake_destination} COMPONENT library)
  install(FILES ${config} Cuda20.cmake DESTINATION ${cmake_destination} COMPONENT library)
endif()

if(ASSAY_HARNESS)
  set(programs assay_command assay_suite assay_emulate)
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/../lib/assay/runtime)
  # Unlike a RUNPATH, an RPATH also serves the libraries' own libraries.
  target_link_options(assay_command PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS ${programs} assay_emulator assay_emulator_runtime assay_subject_interface EXPORT assay-harness
          RUNTIME DESTINATION bin COMPONENT harness ARCHIVE DESTINATION lib COMPONENT harness)
  install(TARGETS assay_comparisons EXPORT assay-harness ARCHIVE DESTINATION lib/assay COMPONENT harness)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/fixtures/include/ DESTINATION include COMPONENT harness)
  # Apart from include/, where its cuda_runtime.h would hide the real one.
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/fixtures/emulator/source/include/ DESTINATION lib/assay/emulator COMPONENT harness)
  install(EXPORT assay-harness NAMESPACE assay:: DESTINATION ${cmake_destination} COMPONENT harness)
  install(FILES ${config} AssaySubject.cmake AssayLawTests.cmake on-gpu DESTINATION ${cmake_destination} COMPONENT harness)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/fixtures/regressions ${PROJECT_SOURCE_DIR}/fixtures/expectations
          DESTINATION share/assay COMPONENT harness)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/assay COMPONENT harness)

  install(CODE "set(program [[$<TARGET_FILE:assay_command>]])" COMPONENT runtime EXCLUDE_FROM_ALL)
  if(ASSAY_HAS_CUDA)
    install(CODE "set(stand_in [[$<TARGET_FILE:assay_cudart>]])" COMPONENT runtime EXCLUDE_FROM_ALL)
  endif()
  install(SCRIPT InstallRuntime.cmake COMPONENT runtime EXCLUDE_FROM_ALL)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/ctest/matrix/ DESTINATION . COMPONENT bundle EXCLUDE_FROM_ALL USE_SOURCE_PERMISSIONS)
  if(ASSAY_TESTS AND ASSAY_HAS_CUDA)
    install(TARGETS api_test_gpu example_named_gpu example_fused_gpu example_ecosystem_gpu
            DESTINATION tests COMPONENT bundle EXCLUDE_FROM_ALL OPTIONAL)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The Assay project")
  set(CPACK_PACKAGE_VENDOR "The Assay project")
  set(CPACK_PACKAGE_DESCRIPTION "Elementwise maps, reductions and half floats for CUDA, and a harness that checks anyone's kernels against host references.")
  set(CPACK_PACKAGE_FILE_NAME assay-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/ForEachGenerator.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  if(ASSAY_HARNESS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, cmake, g++, libboost-context-dev")
    set(CPACK_ASSAY_HAS_HARNESS ON)
  endif()
  include(CPack)
endif()
