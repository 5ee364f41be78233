// Installs and builds.
import { installAndBuild } from './project.mjs';

installAndBuild();
