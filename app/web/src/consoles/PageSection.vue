<script setup lang="ts">
defineProps<{ title: string; hint?: string }>()
</script>

<template>
  <section>
    <header class="row wrap">
      <div class="heading">
        <h2>{{ title }}</h2>
        <p v-if="hint" class="faint">{{ hint }}</p>
      </div>
      <slot name="actions" />
    </header>
    <slot />
  </section>
</template>

<style scoped>
section {
  min-width: 0;
  margin: 28px 0;
}
header {
  margin-bottom: 10px;
}
.heading {
  flex: 1 1 200px;
}
h2 {
  margin: 0;
  font-size: 16px;
  font-weight: 600;
}
p {
  margin: 0;
}
</style>
