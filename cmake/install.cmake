# The installed tree may be moved as a whole. The libraries that it was built against must stay where they are.
install(TARGETS qestrel RUNTIME DESTINATION bin)
install(TARGETS qestrel_mpi LIBRARY DESTINATION lib)
set_target_properties(qestrel qestrel_mpi PROPERTIES INSTALL_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON)

install(DIRECTORY launch/recipes DESTINATION share/qestrel)
install(FILES launch/completion/qestrel.bash DESTINATION share/bash-completion/completions RENAME qestrel)
install(FILES launch/completion/qestrel.zsh DESTINATION share/zsh/site-functions RENAME _qestrel)
install(FILES launch/completion/qestrel.fish DESTINATION share/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/qestrel)
install(DIRECTORY docs DESTINATION share/doc/qestrel)

# The build tree has the same shape, so the program finds its recipes there too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/qestrel)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/launch/recipes ${PROJECT_BINARY_DIR}/share/qestrel/recipes SYMBOLIC)
