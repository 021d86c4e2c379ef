# Read by CPack for each kind of package. An archive cannot ask for libraries, so it carries them.
if(CPACK_ASSAY_HAS_HARNESS AND CPACK_GENERATOR STREQUAL "TGZ")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build} assay runtime /)
endif()
