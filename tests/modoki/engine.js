// Stands in for `@modoki/engine/runtime`: it stores what it is given, and neither draws nor simulates.
const SCHEMAS = {
  Transform: { x: 0, y: 0, z: 0, rx: 0, ry: 0, rz: 0, sx: 1, sy: 1, sz: 1 },
  EntityAttributes: { name: "", guid: "", parentId: 0, isActive: true },
  Renderable3D: { mesh: "", material: "" },
  Renderable3DPrimitive: { mesh: "cube", material: "", size: 1 },
  Collider3D: { shape: "box" },
  RigidBody3D: { bodyType: "dynamic", linearDamping: 0, vx: 0 },
  Health: { hp: 100 },
};
const traits = new Map();
for (const [name, schema] of Object.entries(SCHEMAS)) {
  const trait = (fields) => [name, { ...schema, ...fields }];
  traits.set(name, { trait: Object.assign(trait, { schema, key: name }) });
}

/** What the tests look at. `touched` has each entity that was read or written. */
export const seen = {
  loads: [],
  touched: new Set(),
  paths: new Map(),
  meshes: new Map(),
  assets: new Map(),
  frameCallbacks: new Map(),
};

class World {
  entities = new Set();
  lastId = 0;

  spawn() {
    const [id, held] = [++this.lastId, {}];
    const touch = () => {
      if (!entity.isAlive()) throw new Error("The entity was destroyed.");
      seen.touched.add(entity);
      return held;
    };
    const entity = {
      held,
      id: () => id,
      isAlive: () => this.entities.has(entity),
      has: ({ key }) => key in touch(),
      get: ({ key }) => ({ ...touch()[key] }),
      set: ({ key }, fields) => Object.assign(touch()[key], fields),
      add: ([key, fields]) => Object.assign(touch(), { [key]: fields }),
      remove: ({ key }) => delete touch()[key],
      destroy: () => this.entities.delete(entity),
    };
    this.entities.add(entity);
    return entity;
  }
}

let [world, current, next, manager] = [new World(), null, null, null];

export const sceneManager = {
  getCurrent: () => current,
  getNext: () => next,
  async loadScene(path, { preloaded } = {}) {
    next = { id: seen.loads.push(path), path };
    await new Promise((resolve) => setTimeout(resolve));
    world = new World();
    for (const entry of preloaded?.entities ?? []) {
      const entity = world.spawn();
      for (const [name, fields] of Object.entries(entry.traits)) {
        if (traits.has(name)) entity.add(traits.get(name).trait(fields));
      }
    }
    [current, next] = [next, null];
    manager?.init({ scenePath: path });
  },
};
export function registerManager(given) {
  manager = given;
  if (current) manager.init({ scenePath: current.path });
}
export function unregisterManager() {
  manager = null;
}

export const SCENE_FORMAT_VERSION = 9;
export const PRIORITY_ECS = 0;
export const getCurrentWorld = () => world;
export const getTraitByName = (name) => traits.get(name);
export const findEntityByGuid = (guid) =>
  [...world.entities].find(({ held }) => held.EntityAttributes.guid === guid);
export const registerFrameCallback = (key, run) => seen.frameCallbacks.set(key, run);
export const unregisterFrameCallback = (key) => seen.frameCallbacks.delete(key);
export const isGuid = (text) => text.length === 36;
export const assetUrl = (path) => path;
export const registerAsset = (guid, path) => seen.paths.set(guid, path);
export const resolveGuidToPath = (guid) => seen.paths.get(guid);
export const registerRuntimeMeshTemplate = (key, geometry) => seen.meshes.set(key, geometry);
export const unregisterRuntimeMeshTemplate = (key) => seen.meshes.delete(key);
export const setParticleEffect = (guid, data) => seen.assets.set(guid, data);
export const collectResourceRefsFromEntities = () => [];

const ignored = () => {};
export {
  ignored as invalidateMaterial,
  ignored as markStructureDirty,
  ignored as markUIDirty,
  ignored as registerEntity,
  ignored as unregisterEntity,
};
