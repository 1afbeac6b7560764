pkg_check_modules(CONTROL REQUIRED IMPORTED_TARGET libcrypto prometheus-cpp-core prometheus-cpp-pull re2 sqlite3)
landfall_library(control landfall_postgres landfall_stages PkgConfig::CONTROL)
