#pragma once

// What the columns of QE tables are called.

#include "support/table.h"

namespace qestrel {

Column source_column();
Column translation_column();
Column post_edit_column();
Column target_column();  // Of a corpus: the best translation that the table has
Column tags_column();
Column source_tags_column();
Column label_column();
Column prediction_column();

// Whether labels in a column of this name are higher for better translations, as HTER is not.
bool measures_quality(const std::string& name);

}  // namespace qestrel
