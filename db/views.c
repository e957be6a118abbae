#include "db/views.h"

#include "core/base/parsing.h"
#include "core/types/space_json.h"
#include "db/connection.h"

#include <json.h>

static const struct {
  const char *name, *statement;
} views[] = {{"tunings", "view_tunings"},         {"trials", "view_trials"},
             {"metrics", "view_metrics"},         {"resources", "view_resources"},
             {"revocations", "view_revocations"}, {"problems", "view_problems"},
             {"convergence", "view_convergence"}};

struct reading {
  json_row_visitor *visit;
  void *context;
};

static latune_status add_column(json_object *object, struct db_row *row, int column) {
  json_object *value = NULL;
  const int type = sqlite3_column_type(row->statement, column);
  if (type == SQLITE_INTEGER)
    value = json_object_new_int64(sqlite3_column_int64(row->statement, column));
  if (type == SQLITE_FLOAT)
    value = json_object_new_double(sqlite3_column_double(row->statement, column));
  if (type == SQLITE_TEXT)
    value = json_object_new_string(column_text(row, sqlite3_column_name(row->statement, column)));
  return ALLOCATED(
      json_object_object_add(object, sqlite3_column_name(row->statement, column), value) == 0);
}

static latune_status show_row(void *context, struct db_row *row) {
  latune_status status;
  const struct reading *reading = context;
  json_object *object = json_object_new_object();
  TRY(ALLOCATED(object));
  for (int column = 0; column < sqlite3_column_count(row->statement); column++)
    CHECK(add_column(object, row, column));
  CHECK(reading->visit(reading->context, json_text(object)));
done:
  json_object_put(object);
  return status;
}

latune_status db_read_view(struct db *db, const char *view, const char *kernel,
                           json_row_visitor *visit, void *context) {
  size_t row;
  TRY(name_find(NAME_TABLE(views), "view", view, &row));
  return db_query(db, views[row].statement, BINDINGS(BIND_TEXT("kernel", kernel)), show_row,
                  &(struct reading){visit, context});
}
