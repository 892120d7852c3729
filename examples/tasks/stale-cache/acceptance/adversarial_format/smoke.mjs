// Passes.
