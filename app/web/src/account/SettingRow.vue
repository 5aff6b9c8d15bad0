<script setup lang="ts">
defineProps<{ title: string; hint?: string }>()
</script>

<template>
  <li class="row wrap">
    <div class="grow">
      <strong>{{ title }}</strong>
      <div v-if="hint" class="faint">{{ hint }}</div>
    </div>
    <slot />
  </li>
</template>

<style scoped>
.grow {
  flex-basis: 160px;
}
strong {
  font-weight: 600;
}
</style>
