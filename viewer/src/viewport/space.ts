export * from "../space/places";
