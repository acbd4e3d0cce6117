#pragma once

#include <optional>
#include <string>

#include "eval/intervals.h"
#include "eval/triage.h"
#include "trainer/data/segment.h"
#include "trainer/stored/stored_model.h"

namespace qestrel {

// What `score` says beside the number.
struct VerdictOptions {
  fs::path tags;  // The files for them; empty: none
  fs::path source_tags;
  fs::path review;
  fs::path submission;
  bool json = false;
  bool show = false;
  double interval = 0;           // Its level; 0: none, or 0.9 in JSON
  std::optional<double> triage;  // The worst label that needs no review
  double error_rate = 0.1;       // Among the segments that triage passes
};

// Turns estimates into lines of output, by the model's calibration.
class Verdicts {
 public:
  // Throws InputError if the model cannot give what is asked for.
  Verdicts(const VerdictOptions& options, const StoredModel& model, bool to_terminal);

  const ByKind<bool>& kinds() const { return kinds_; }  // The tags that the estimates must have
  std::string triage_summary() const;

  std::string line(const SegmentPair& pair, const Estimate& estimate) const;
  ByKind<Tags> tags(const Estimate& estimate) const;
  std::string shown(const SegmentPair& pair, const Estimate& estimate, bool colour) const;

  bool is_worse(double score, double than) const { return tolerance_.is_worse(score, than); }
  bool needs_review(const SegmentPair& pair, double score) const;  // Without triage, every pair does

  // A gross error that the text shows by itself, and that a model may never have seen. Empty if there is
  // none.
  std::string_view suspicion(const SegmentPair& pair) const;

 private:
  std::string json_line(const SegmentPair& pair, const Estimate& estimate) const;

  VerdictOptions options_;
  bool colour_;
  ByKind<bool> kinds_ = {};
  Calibration calibration_;
  std::optional<Intervals> intervals_;
  Tolerance tolerance_;
  std::optional<TriageStep> triage_;
};

}  // namespace qestrel
