//! The merge.

use std::collections::BTreeSet;

use crate::kit::*;

pub struct Rules {
    pub key: String,
    pub list: String,
    pub local_wins: bool,
}

/// Base, local and remote. `None` is absent.
type Versions<'a> = [Option<&'a Value>; 3];

/// Each version as `read` sees it, if both sides have one and all are of that kind. An absent base is empty.
fn all_as<'a, T: Default>(
    [base, local, remote]: Versions<'a>,
    read: impl Fn(&'a Value) -> Option<T>,
) -> Option<[T; 3]> {
    Some([base.map_or(Some(T::default()), &read)?, read(local?)?, read(remote?)?])
}

fn strings<'a>(list: &'a Value, of: impl Fn(&'a Value) -> &'a Value) -> Option<Vec<&'a str>> {
    list.as_array()?.iter().map(|item| of(item).as_str()).collect()
}

impl Rules {
    pub fn merge(&self, versions: &[Value; 3]) -> Value {
        let mut conflicts = BTreeSet::new();
        let merged = self.field("", "", versions.each_ref().map(Some), &mut conflicts);
        json!({ "merged": merged, &self.list: conflicts })
    }

    fn field(
        &self,
        name: &str,
        path: &str,
        versions: Versions,
        conflicts: &mut BTreeSet<String>,
    ) -> Option<Value> {
        let below = |step: &str| format!("{path}/{}", step.replace('~', "~0").replace('/', "~1"));
        if let ("uses", Some([base, local, remote])) = (name, all_as(versions, Value::as_i64)) {
            return Some((local + remote - base).max(0).into());
        }
        if let ("tags", Some([base, local, remote])) = (name, all_as(versions, |list| strings(list, |it| it)))
        {
            let stays = |tag: &&&str| !base.contains(tag) || (local.contains(tag) && remote.contains(tag));
            return Some(json!(local.iter().chain(&remote).filter(stays).collect::<BTreeSet<_>>()));
        }
        if let ("panels", Some(ids)) = (name, all_as(versions, |list| strings(list, |it| &it[&self.key]))) {
            let record =
                |id: &str| versions.map(|list| list?.as_array()?.iter().find(|it| it[&self.key] == id));
            let all: BTreeSet<_> = ids.iter().flatten().copied().collect();
            let kept: Vec<_> = all
                .into_iter()
                .filter_map(|id| Some((id, self.field("", &below(id), record(id), conflicts)?)))
                .collect();
            let find = |id: &str| kept.iter().find(|it| it.0 == id).map(|it| it.1.clone());
            return Some(arrange(&ids, |id| find(id).is_some()).into_iter().filter_map(find).collect());
        }
        if let Some(names) = all_as(versions, |object| Some(Vec::from_iter(object.as_object()?.keys()))) {
            let member = |name: &String| {
                Some((
                    name.clone(),
                    self.field(name, &below(name), versions.map(|it| it?.get(name)), conflicts)?,
                ))
            };
            return Some(
                names.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().filter_map(member).collect(),
            );
        }
        let [base, local, remote] = versions;
        if local == base || local == remote {
            return remote.cloned();
        }
        if remote == base {
            return local.cloned();
        }
        conflicts.insert(path.into());
        if self.local_wins { local.or(remote) } else { remote.or(local) }.cloned()
    }
}

fn arrange<'a>(ids: &[Vec<&'a str>; 3], survives: impl Fn(&str) -> bool) -> Vec<&'a str> {
    let shared = |side: usize| ids[side].iter().filter(|id| ids.iter().all(|list| list.contains(id)));
    let (leader, follower) = if shared(0).eq(shared(1)) { (2, 1) } else { (1, 2) };
    let mut order: Vec<_> = ids[leader].iter().copied().filter(|id| survives(id)).collect();
    let mut next = 0;
    for &id in ids[follower].iter().filter(|id| survives(id)) {
        next = 1 + order.iter().position(|&it| it == id).unwrap_or_else(|| {
            order.insert(next, id);
            next
        });
    }
    order
}
