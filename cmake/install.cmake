# What `cmake --install` adds to the programs and proto files, whose own folders install them.

install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/kstep COMPONENT docs)
install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/kstep COMPONENT models)
install(FILES CITATION.cff LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT docs)

# Libraries from outside the system's folders are found in the same way before and after installing.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
