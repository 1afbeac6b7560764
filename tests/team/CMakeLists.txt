pkg_check_modules(team_http REQUIRED IMPORTED_TARGET cpp-httplib)
landfall_test(team landfall_operations landfall_support PkgConfig::team_http)
add_dependencies(team_test landfall)
