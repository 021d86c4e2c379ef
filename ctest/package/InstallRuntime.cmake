# Installs the shared libraries that `program` and `stand_in` need, apart from those that every Linux has.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} LIBRARIES ${stand_in} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so)")
file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/assay/runtime FOLLOW_SYMLINK_CHAIN)
