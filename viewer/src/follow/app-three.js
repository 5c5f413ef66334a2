// What "three" means inside /page/three.js: the app's own, whatever its version.
// The glTF loader that comes along needs the file loaders of its own version, and they draw nothing.
export * from "three";
export { FileLoader } from "three/src/loaders/FileLoader.js";
export { ImageBitmapLoader } from "three/src/loaders/ImageBitmapLoader.js";
export { Loader } from "three/src/loaders/Loader.js";
export { LoadingManager } from "three/src/loaders/LoadingManager.js";
