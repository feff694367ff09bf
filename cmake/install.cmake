include(CMakePackageConfigHelpers)

# A wheel holds the same lib/ and include/, inside its package.
install(TARGETS cukiln cukiln_torch EXPORT cukiln LIBRARY DESTINATION lib)
install(TARGETS cukiln-nvrtc RUNTIME DESTINATION lib)
install(DIRECTORY include/cukiln DESTINATION include)
install(EXPORT cukiln NAMESPACE cukiln:: FILE cukilnConfig.cmake DESTINATION lib/cmake/cukiln)
write_basic_package_version_file(cukilnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/cukilnConfigVersion.cmake DESTINATION lib/cmake/cukiln)
