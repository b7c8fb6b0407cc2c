// Every setting of a run, declared once: its field, flag, default, range, help and saved form all
// come from here. The trained model depends on these and on nothing else.
//
// KSTEP_SETTING(group, type, name, default, lowest, highest, help). Only numbers have a range.
// clang-format off
KSTEP_SETTING("task", PolicyKind, policy, PolicyKind::kLookahead, 0, 0,
              "What to train: lookahead, which predicts the best flip, or a solver: sweep or walk")
KSTEP_SETTING("task", uint64_t, seed, 1, 0, 2e19, "The seed of the random numbers")
KSTEP_SETTING("task", int, k, 3, 1, kMaxFlips, "How many flips to look ahead")
KSTEP_SETTING("task", int, min_k, 0, 0, kMaxFlips,
              "Each work unit draws its own k, from this up to --k; 0 means --k itself")
KSTEP_SETTING("task", bool, exactly, false, 0, 0, "Flip exactly k vertices, and not at most k")
KSTEP_SETTING("task", LabelRule, label, LabelRule::kSet, 0, 0,
              "Imitate the whole set of optimal moves, or one of them drawn at random: set or one")
KSTEP_SETTING("task", StateKind, states, StateKind::kMixed, 0, 0,
              "The states to train on: mixed, random or local")

// Its flag is the one that every program reads files with.
#ifndef KSTEP_DEFINING_FLAGS
KSTEP_SETTING("graphs", List<ProblemType>, problem, GraphDistribution().problems, 0, 0, "")
#endif
KSTEP_SETTING("graphs", List<Family>, family, GraphDistribution().families, 0, 0,
              kstep::kFamilyHelp)
KSTEP_SETTING("graphs", Range<int>, nodes, GraphDistribution().nodes, 1, 100000,
              kstep::kNodesHelp)
KSTEP_SETTING("graphs", Range<double>, p, GraphDistribution().p, 0, 1,
              kstep::kProbabilityHelp)
KSTEP_SETTING("graphs", Range<double>, degree, GraphDistribution().degree, 1, 1000,
              kstep::kDegreeHelp)
KSTEP_SETTING("graphs", List<Weights>, weights, GraphDistribution().weights, 0, 0,
              kstep::kWeightsHelp)
KSTEP_SETTING("graphs", double, graph_share, 1, 0, 1,
              "With --graphs, the share of states drawn on them; the rest are on random graphs")
KSTEP_SETTING("graphs", double, holdout, 0.2, 0, 0.9,
              "With --graphs, the share of them kept for validation alone")

KSTEP_SETTING("network", int, width, 16, 16, 1024,
              "Channels for each vertex, a multiple of 16; 32 by default if --k is above 3")
KSTEP_SETTING("network", int, layers, 5, 1, 64, "Residual layers; 8 by default if --k is above 3")
KSTEP_SETTING("network", bool, continuations, false, 0, 0,
              "Tell each vertex what greedy flips after it would gain; on by default unless the "
              "task is Max-Cut on random graphs with --k up to 3")

KSTEP_SETTING("work", int, units, 2, 1, 4096,
              "Work units in each update; more keep more workers busy. A large task, where k times "
              "--nodes is 200 or more, by default has 32 smaller ones")
KSTEP_SETTING("work", int, shard_units, 1, 1, 4096,
              "Units in each shard, whose gradient one thread takes")
KSTEP_SETTING("work", int, lag, 1, 0, 64,
              "How many updates old the actors' weights are; 0 is synchronous and on-policy")
KSTEP_SETTING("work", int, unit_labels, 16, 1, 16384, "Labelled states that a unit brings")
KSTEP_SETTING("work", int, unit_starts, 8, 1, 16384, "States that a unit starts episodes from")
KSTEP_SETTING("work", int, screen, 56, 1, 1024,
              "Draw this many times as many of both, and keep the hardest")
KSTEP_SETTING("work", int, group, 8, 2, 256,
              "Episodes from each start; their mean return is the baseline")
KSTEP_SETTING("work", int, label_k, 0, 0, kMaxFlips,
              "Label only states with at most this many flips left; 0 means k")
KSTEP_SETTING("work", int, label_nodes, 0, 0, 100000,
              "Label only random graphs of this many vertices; 0 means those that RL trains on")
KSTEP_SETTING("work", int64_t, label_budget, 0, 0, 1e18,
              "Label only a fixed pool of this many states; 0 means no limit")

KSTEP_SETTING("solver policies", Range<int>, sweeps, Range<int>({20, 4000}), 1, 1e6,
              "The lengths of the sweep policy's runs; the shorter ones are drawn more often")
KSTEP_SETTING("solver policies", Range<int>, flips, Range<int>({2, 200}), 1, 1e6,
              "The lengths of the walk's runs, in steps for each variable; the longer are drawn more")
KSTEP_SETTING("solver policies", int, unit_runs, 4, 1, 4096,
              "Runs in a work unit, each of 32 perturbed policies on one problem; 2 by default "
              "for the walk")
KSTEP_SETTING("solver policies", double, perturbation, 0.04, 1e-6, 10,
              "How far a policy is perturbed at first, by default 0.07 for the sweep; it falls "
              "over the schedule")

KSTEP_SETTING("update", Balance, balance, Balance::kNormalized, 0, 0,
              "How the two gradients combine: normalized, sum, il, rl, schedule or project")
KSTEP_SETTING("update", double, mu, 0.5, 1e-9, 1e9, "The norm that each gradient is scaled to")
KSTEP_SETTING("update", double, il_weight, 1, 0, 1e9, "IL's fixed weight, under sum and il")
KSTEP_SETTING("update", double, rl_weight, 1, 0, 1e9, "RL's fixed weight, under sum and rl")
KSTEP_SETTING("update", double, reward_scale, 1, 1e-9, 1e9, "What rewards are multiplied by")
KSTEP_SETTING("update", double, clip, 0.2, 0.001, 100,
              "How far from 1 a probability ratio may go before its episode stops counting")
KSTEP_SETTING("update", OptimizerKind, optimizer, OptimizerKind::kMuon, 0, 0,
              "muon (on matrices, with Adam on the rest), adam or sgd")
KSTEP_SETTING("update", double, learning_rate, 0.01, 0, 1e6, "The learning rate at its peak")
KSTEP_SETTING("update", int64_t, schedule_updates, 10000, 1, 1e12,
              "The updates over which the learning rate falls; a new run takes --updates if more")
KSTEP_SETTING("update", double, average, 0.1, 0, 1,
              "The model is a running mean of the weights, over about this share of the updates")
KSTEP_SETTING("update", int, torch_threads, 1, 1, 1024,
              "Threads for each call of a network in PyTorch. Their number changes how sums round")

KSTEP_SETTING("validation", int64_t, evaluate_every, 0, 0, 1e12,
              "Updates between evaluations; 0 starts at 10 and spreads out as the run goes on")
KSTEP_SETTING("validation", int, validation_states, 10000, 10, 2000000,
              "States of each kind: fewer on large graphs, more if --stop_at_accuracy needs them")
// clang-format on
