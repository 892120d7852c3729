//! Plans, journals, dispatches and packages a run.
