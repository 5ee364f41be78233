import { Command } from 'commander';

/** The command line of the benchmark, which a built folder shares. */
export function benchmarkCommand() {
  return new Command('bench')
    .description('Measures runwide and its peers, and checks every result.')
    .argument('[suites...]', 'names of files in bench/suites (default: all)')
    .option('--rows <pattern>', 'only the rows whose names match', '')
    .option('--contenders <pattern>', 'only the contenders whose names match', '')
    .option('--small', 'small sizes, for a software adapter', false)
    .option('--time-limit <seconds>', 'share this time among the suites; what does not fit is not measured', Number)
    .option('--results <folder>', 'also write each suite there, as NAME.json');
}
