#include "cli/db/shared.hpp"
#include "cli/subcommands.hpp"

namespace temper::impl::cli {

void add_db(Command temper) {
  const Command db = temper.subcommand("db", "Work with the tuning database");
  add_db_import(db);
  add_db_lookup(db);
  add_db_evaluate(db);
  add_db_list(db);
  add_db_check(db);
  add_db_merge(db);
  add_db_export(db);
}

}  // namespace temper::impl::cli
