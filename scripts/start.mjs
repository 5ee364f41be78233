// `npm start`: installs, builds and runs the tour of the examples.
import { installAndBuild, runNode } from './project.mjs';

installAndBuild();
process.exitCode = runNode(['scripts/example.mjs', 'tour', ...process.argv.slice(2)]);
