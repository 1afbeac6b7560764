find_package(yaml-cpp REQUIRED)
pkg_check_modules(SCRIPTED_SERVER REQUIRED IMPORTED_TARGET cpp-httplib)
landfall_library(agents landfall_base yaml-cpp PkgConfig::SCRIPTED_SERVER)
landfall_embed(landfall_agents plugin_files ${PROJECT_SOURCE_DIR}/plugin)
