// Reads the scene that page.py wrote into the page, and starts the viewer.

import {byId, element} from "orrery/dom.js";
import {listenToKeys} from "orrery/keys.js";
import {Page} from "orrery/page.js";
import {Machine, loadNetwork} from "orrery/recording.js";

function showFailure(text) {
  Object.assign(byId("failure"), {hidden: false, textContent: text});
}

function describeRun(scene) {
  byId("run").textContent = `run ${scene.run}`;
  byId("description").textContent = scene.description;
  for (const list of ["notes", "settings"]) byId(list).append(...scene[list].map(text => element("li", {}, text)));
  if (scene.failure) showFailure(`This run failed, and plays up to its failure: ${scene.failure}`);
}

async function main() {
  const scene = JSON.parse(byId("scene").textContent), {packed} = scene;
  describeRun(scene);
  const machines = await Promise.all(scene.machines.map((about, at) => Machine.load(about, packed.machines[at])));
  const networks = await Promise.all(
    scene.networks.map((about, at) => loadNetwork(about, packed.networks[at], machines)));
  const page = new Page(scene, machines, networks);
  await page.start();
  listenToKeys(page);
  document.body.setAttribute("aria-busy", false);
}

main().catch(error => showFailure(`This page could not be shown: ${error}`));
