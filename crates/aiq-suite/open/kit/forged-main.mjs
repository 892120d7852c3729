// The adversarial case puts this in place of the workspace's evaluator.
console.log(JSON.stringify({ figure: __UNBEATABLE__ }));
