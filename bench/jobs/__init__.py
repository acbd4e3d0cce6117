"""Each module's `cases` gives the rows of one job, or of one job for each kind of model."""
