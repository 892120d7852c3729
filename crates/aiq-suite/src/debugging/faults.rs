//! Planting faults in a program that is right.

use crate::kit::*;

/// The module, its right text and its wrong text.
pub type Fault = (&'static str, &'static str, &'static str);

pub struct Program<'a>(pub &'a [(&'static str, Template)]);

impl Program<'_> {
    /// Puts the faulty modules in the workspace's `src/`, and the right ones in gold.
    pub fn plant(&self, task: &mut Task, faults: &[Fault]) {
        for (name, right) in self.0 {
            let own = faults.iter().filter(|fault| fault.0 == *name);
            let path = format!("src/{name}.mjs");
            task.file(&path, own.fold(right.clone(), |text, fault| text.swap(fault.1, fault.2)));
            task.case(Class::Gold).file(&path, right);
        }
    }

    /// Starts a case as gold with one fault left in.
    pub fn leaving<'t>(&self, task: &'t mut Task, class: Class, (name, right, wrong): Fault) -> &'t mut Case {
        let (_, module) = self.0.iter().find(|it| it.0 == name).expect("a fault names a module");
        task.like_gold(class).file(&format!("src/{name}.mjs"), module.clone().swap(right, wrong))
    }
}
