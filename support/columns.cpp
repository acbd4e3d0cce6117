#include "support/columns.h"

namespace qestrel {

Column source_column() { return {"source", {"source", "src", "original", "source-text", "source-segment"}}; }

Column translation_column() {
  return {"translation",
          {"mt", "machine-translation", "mt-output", "translation", "hypothesis", "hyp", "target",
           "target-text", "target-segment", "tgt"}};
}

Column post_edit_column() {
  return {"post-edit",
          {"pe", "post-edit", "postedit", "post-edited", "post-edition", "post-edited-translation"}};
}

Column target_column() {
  Column column = {"target", {"target", "target-text", "target-segment", "tgt", "trg", "reference", "ref"}};
  for (const Column& other : {post_edit_column(), translation_column()})
    column.names.append_range(other.names);
  return column;
}

Column tags_column() { return {"tags", {"tags", "mt-tags", "word-tags"}, false}; }

Column source_tags_column() { return {"source tags", {"source-tags", "src-tags"}, false}; }

Column label_column() { return {"label", {"hter", "ter", "label", "z-mean", "gold", "da", "score"}}; }

Column prediction_column() { return {"score", {"prediction", "predicted", "pred", "score", "hter"}}; }

bool measures_quality(const std::string& name) { return name == "z-mean" || name == "mean" || name == "da"; }

}  // namespace qestrel
