pkg_check_modules(test_httplib REQUIRED IMPORTED_TARGET cpp-httplib)
landfall_test(http landfall_base PkgConfig::test_httplib)
