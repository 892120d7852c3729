//! One run's results, read from its package or its imported file.

use aiq_gateway::Results;
use aiq_measure::{DEFAULT_MARGIN, ExportedRun, Origin, Table, TableBuilder};
use aiq_project::RunReader;
use aiq_project::history::ListedRun;

use crate::Result;
use crate::public::runs::listed;

pub struct OpenedRun {
    /// Null for an Official run that lost cells, which is no score.
    pub results: Option<Results>,
    pub table: Table,
}

impl OpenedRun {
    pub fn read(reader: &RunReader, run: &ListedRun) -> Result<Self> {
        if run.is_withheld {
            return Ok(Self { results: None, table: TableBuilder::default().finish(Origin::default()) });
        }
        if run.is_imported() {
            let mut files = reader.state.imported_files().into_iter();
            let (_, file) = listed(files.find(|(id, _)| id.as_ref() == Some(&run.id)))?;
            let export = ExportedRun::read(run.id.clone(), &file)?;
            let results = Results::of_report(export.report(), export.table.recommend(DEFAULT_MARGIN), &[]);
            return Ok(Self { results: Some(results), table: export.table });
        }
        let run = reader.read_trusted(&reader.state.run_folder(&run.id))?.run;
        Ok(Self { table: Table::of_run(&run), results: Some(Results::of_run(run)) })
    }
}
