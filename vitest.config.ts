import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // These need the registry, so they have a command of their own: npm run check:package.
    exclude: [...configDefaults.exclude, "test/package/**"],
    testTimeout: 30_000,
    env: { AWS_EC2_METADATA_DISABLED: "true" },
  },
});
