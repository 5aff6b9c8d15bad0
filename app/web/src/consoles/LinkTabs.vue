<script setup lang="ts">
defineProps<{ label: string; links: { to: string; label: string }[] }>()
</script>

<template>
  <nav :aria-label="label">
    <RouterLink v-for="link in links" :key="link.to" :to="link.to">{{ link.label }}</RouterLink>
  </nav>
</template>

<style scoped>
nav {
  display: flex;
  flex-wrap: wrap;
  gap: 0 20px;
  margin-bottom: 20px;
  border-bottom: 1px solid var(--line);
}
a {
  margin-bottom: -1px;
  padding: 6px 0;
  border-bottom: 2px solid transparent;
  color: var(--faint);
  font-size: 14px;
  text-decoration: none;
}
a[aria-current] {
  border-color: var(--accent);
  color: var(--ink);
  font-weight: 600;
}
@media (max-width: 760px) {
  nav {
    gap: 0 12px;
  }
  a {
    font-size: 13px;
  }
}
</style>
