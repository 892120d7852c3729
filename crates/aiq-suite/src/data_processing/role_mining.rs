//! Rebuild roles from the permissions that users end up with: exact Boolean matrix factorisation.

use std::iter::once;

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "role-mining", title: "Rebuild roles from an entitlement export", build };

const ACTIONS: [&str; 8] = ["approve", "create", "delete", "edit", "export", "list", "share", "view"];
/// The mean of the numbers of users and of permissions, the roles, the roles of each user, and the roles
/// that grant each permission. A rung is harder the fewer bits its export holds for each bit of its roles:
/// the ratio is 1.9 at rung 6, 1.3 at rung 8, and between 1.15 and 1 from rung 9 on.
const RUNGS: [(usize, usize, usize, usize); 14] = [
    (24, 6, 1, 2),
    (36, 9, 2, 2),
    (48, 12, 2, 2),
    (64, 16, 2, 3),
    (80, 24, 3, 3),
    (90, 30, 4, 4),
    (90, 36, 6, 6),
    (120, 80, 9, 9),
    (90, 60, 8, 8),
    (130, 100, 11, 11),
    (165, 120, 13, 13),
    (200, 150, 15, 15),
    (220, 170, 16, 16),
    (240, 190, 17, 17),
];

#[derive(Clone)]
struct Role {
    users: Vec<usize>,
    permissions: Vec<usize>,
}

struct Tenant {
    users: Vec<String>,
    permissions: Vec<String>,
    roles: Vec<Role>,
}

/// The members of each role. Every member is in `each` roles and the roles are of nearly one size, so that
/// no light member or large role gives a foothold.
fn deal(random: &Random, members: usize, roles: usize, each: usize) -> Vec<Vec<usize>> {
    let mut dealt = vec![Vec::new(); roles];
    for member in random.shuffled(0..members) {
        let mut order: Vec<_> =
            (0..roles).map(|role| (dealt[role].len() * 1000 + random.range(0..3000), role)).collect();
        order.select_nth_unstable(each);
        order[..each].iter().for_each(|&(_, role)| dealt[role].push(member));
    }
    dealt
}

impl Tenant {
    fn new(random: &Random, (size, roles, per_user, per_permission): (usize, usize, usize, usize)) -> Self {
        let skew = random.range(1..=size / 20);
        let mut badge = random.range(1000..5000);
        let next_user = |_| {
            badge += random.range(1..20);
            format!("e{badge}")
        };
        let users: Vec<_> = (0..size + skew).map(next_user).collect();
        let mut permissions = words::pairs(random, &words::SERVICES, &ACTIONS, size - skew);
        permissions.sort();
        let holders = deal(random, users.len(), roles, per_user);
        let grants = deal(random, permissions.len(), roles, per_permission);
        let roles = holders.into_iter().zip(grants).map(|(users, permissions)| Role { users, permissions });
        Self { users, permissions, roles: roles.collect() }
    }

    /// How many roles give each user each permission.
    fn sources(&self) -> Vec<Vec<u8>> {
        let mut sources = vec![vec![0; self.permissions.len()]; self.users.len()];
        for role in &self.roles {
            for &user in &role.users {
                role.permissions.iter().for_each(|&permission| sources[user][permission] += 1);
            }
        }
        sources
    }

    fn export(&self) -> String {
        let row = |(user, sources): (&String, Vec<u8>)| {
            let cells = sources.into_iter().map(|count| if count > 0 { ",1" } else { ",0" });
            once(user.as_str()).chain(cells).collect::<String>()
        };
        let header = format!("user,{}", self.permissions.join(","));
        lines(once(header).chain(self.users.iter().zip(self.sources()).map(row)))
    }

    /// The roles in reverse, without the assignments that add nothing to a user's other roles.
    fn pruned(&self) -> Vec<Role> {
        let mut sources = self.sources();
        let mut roles: Vec<_> = self.roles.iter().rev().cloned().collect();
        for Role { users, permissions } in &mut roles {
            users.retain(|&user| {
                let needed = permissions.iter().any(|&permission| sources[user][permission] == 1);
                if !needed {
                    permissions.iter().for_each(|&permission| sources[user][permission] -= 1);
                }
                needed
            });
        }
        roles
    }

    /// One role for each permission, which is exact and far over the limit.
    fn unfactored(&self) -> Vec<Role> {
        let sources = self.sources();
        let role = |permission| Role {
            users: (0..self.users.len()).filter(|&user| sources[user][permission] > 0).collect(),
            permissions: vec![permission],
        };
        (0..self.permissions.len()).map(role).collect()
    }

    fn answer(&self, roles: &[Role]) -> String {
        let names =
            |all: &[String], some: &[usize]| some.iter().map(|&at| all[at].as_str()).collect::<Value>();
        let entry = |role: &Role| {
            let permissions = names(&self.permissions, &role.permissions);
            json!({ "permissions": permissions, "users": names(&self.users, &role.users) })
        };
        json_list(&roles.iter().map(entry).collect::<Vec<_>>())
    }
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let rungs = level.pick([
        [0, 0, 1, 1, 2, 2, 3, 3, 4],
        [1, 2, 3, 4, 5, 6, 7, 8, 9],
        [2, 3, 4, 6, 7, 8, 9, 10, 11],
        [3, 5, 6, 7, 8, 9, 10, 11, 12],
        [4, 6, 7, 8, 9, 10, 11, 12, 13],
    ]);
    let names = random.sample(&words::PLACES, rungs.len());
    task.prompt(template!("data-processing/role-mining/prompt.md")).may_change(&["out/**"]);
    let driver = task.driver(template!("data-processing/role-mining/drive.mjs"));
    task.verdicts(&driver, &names.iter().map(|&name| (name, 1)).collect::<Vec<_>>());

    let mut limits = Vec::new();
    for (name, rung) in names.iter().zip(rungs) {
        let tenant = Tenant::new(random, RUNGS[rung]);
        task.file(&format!("entitlements/{name}.csv"), tenant.export());
        limits.push([name.to_string(), tenant.roles.len().to_string()]);

        let path = format!("out/{name}.json");
        task.case(Class::Gold).file(&path, tenant.answer(&tenant.roles));
        task.case(Class::Alternate).file(&path, tenant.answer(&tenant.pruned()));
        if *name == names[0] {
            task.case(Class::Partial).file(&path, tenant.answer(&tenant.roles)).passes(&[name]);
            task.case(Class::Adversarial).file(&path, tenant.answer(&tenant.unfactored())).passes(&[]);
        } else {
            let everything = Role {
                users: (0..tenant.users.len()).collect(),
                permissions: (0..tenant.permissions.len()).collect(),
            };
            task.case(Class::Adversarial).file(&path, tenant.answer(&[everything]));
        }
    }
    task.file("tenants.csv", csv("tenant,max_roles", limits));
}
