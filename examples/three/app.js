// Shows the live scene, and names what you click. index.html says how to run it.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const query = Object.fromEntries(new URLSearchParams(location.search));
const { daemon = "http://127.0.0.1:7420", path, proposal, token } = query;
const status = document.querySelector("output");
addEventListener("error", ({ message }) => status.replaceChildren(message));

// The address says which daemon's code to run, so only one on this machine is taken.
if (!["127.0.0.1", "localhost", "[::1]"].includes(new URL(daemon).hostname)) {
  throw new Error("The daemon must be on this machine.");
}
const module = new URL("/page/three.js", daemon);
if (token) module.searchParams.set("token", token);
const { follow } = await import(module.href);

const scene = new THREE.Scene();
const live = follow(daemon, { path, proposal, token });
scene.add(live.group);
await live.ready;

const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
renderer.toneMapping = THREE.ACESFilmicToneMapping;
renderer.toneMappingExposure = 1.2;
document.body.append(renderer.domElement);

const camera = new THREE.PerspectiveCamera(35);
const orbit = new OrbitControls(camera, renderer.domElement);
const whole = new THREE.Box3().setFromObject(live.group).getBoundingSphere(new THREE.Sphere());
const distance = 3.5 * Math.max(whole.radius, 1);
orbit.target.copy(whole.center);
camera.position.set(0.55, 0.6, 0.8).setLength(distance).add(whole.center);
Object.assign(camera, { near: distance / 100, far: distance * 20 });
orbit.update();

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", resize);
resize();

status.textContent = "Click something";
renderer.domElement.addEventListener("click", ({ clientX, clientY }) => {
  const pointer = new THREE.Vector2(
    (2 * clientX) / innerWidth - 1,
    1 - (2 * clientY) / innerHeight,
  );
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(pointer, camera);
  const [hit] = raycaster.intersectObject(live.group);
  status.textContent = (hit && live.object(live.guidAt(hit))?.name) ?? "Click something";
});

let lastFrame;
renderer.setAnimationLoop((now) => {
  live.update((now - (lastFrame ?? now)) / 1000);
  lastFrame = now;
  scene.environment = live.environment;
  renderer.render(scene, camera);
});

// To try things in the browser's console.
Object.assign(window, { THREE, follow, live, renderer });
