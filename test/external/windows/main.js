// Runs one scenario, from the folder in which the package is installed.
import { createBox } from "./box.js";
import { SCENARIOS } from "./scenarios.js";

const box = createBox();
try {
  await SCENARIOS[process.argv[2]](box);
} finally {
  await box.close();
}
