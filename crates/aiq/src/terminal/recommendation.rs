//! A recommendation in words.

use aiq_files::{counted, some_of};
use aiq_measure::{Candidate, Recommendation, RecommendationOutcome};

use crate::terminal::output::printable;
use crate::terminal::tables::cost;

/// Nothing where there is only one configuration to speak of.
pub fn text(recommendation: &Recommendation) -> String {
    lines(recommendation).join("\n  ").lines().map(|line| printable(line) + "\n").collect()
}

/// The verdict, and then what lies behind it.
pub fn lines(recommendation: &Recommendation) -> Vec<String> {
    let Recommendation { outcome, verdict, candidates, ruled_out, notes, .. } = recommendation;
    if *outcome == RecommendationOutcome::Alone && notes.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![verdict.clone()];
    let chosen = recommendation.chosen();
    lines.extend(chosen.map(figures));
    if matches!(outcome, RecommendationOutcome::Recommended | RecommendationOutcome::Undecided) {
        lines.extend(candidates.first().filter(|leader| Some(*leader) != chosen).map(figures));
    }
    if *outcome == RecommendationOutcome::Undecided {
        let open = candidates.iter().map(|it| &it.id).filter(|id| !ruled_out.contains(id));
        lines.push(format!("Still in the running: {}.", some_of(&Vec::from_iter(open))));
    }
    lines.extend((!ruled_out.is_empty()).then(|| format!("Ruled out: {}.", some_of(ruled_out))));
    if *outcome == RecommendationOutcome::Undecided {
        lines.push(match recommendation.more_cells {
            Some(cells) => {
                let money = recommendation.more_cost_usd.map(|usd| format!(" ({})", cost([usd; 2])));
                let cells = counted(cells, "more cell");
                format!("About {cells}{} would settle it if the scores hold, and many times that if they draw closer. In a project, aiq run --until-decided takes them.", money.unwrap_or_default())
            }
            None => "More cells would not settle it, since it depends on those that were lost; aiq show has the causes.".into(),
        });
    }
    if *outcome == RecommendationOutcome::TooEasy {
        let costs: Option<Vec<_>> =
            candidates.iter().map(|it| Some((it.cost_per_task_usd?, &it.id))).collect();
        let cheapest = costs.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
        lines.extend(
            cheapest
                .map(|(usd, id)| format!("On these tasks {id} costs least, at {} a task.", cost([usd; 2]))),
        );
    }
    lines.extend(notes.iter().cloned());
    lines
}

fn figures(
    Candidate { id, mean, low, high, cost_per_task_usd, cost_per_solved_task_usd, .. }: &Candidate,
) -> String {
    let per_task = cost_per_task_usd.map(|usd| format!(", at {} a task", cost([usd; 2])));
    let per_solved = cost_per_solved_task_usd.map(|usd| format!(" and {} a solved task", cost([usd; 2])));
    format!(
        "{id} scores {mean:.1} ({low:.1}–{high:.1}){}{}.",
        per_task.unwrap_or_default(),
        per_solved.unwrap_or_default()
    )
}
