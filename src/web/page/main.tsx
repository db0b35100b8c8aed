import { render } from "preact";
import { App } from "./app.tsx";
import { ignoreRepeatedClicks } from "./repeated-clicks.ts";

ignoreRepeatedClicks();
render(<App />, document.getElementById("app") ?? document.body);
