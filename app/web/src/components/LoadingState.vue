<script setup lang="ts">
import { t } from '../wording'
</script>

<template>
  <div class="loading" role="status" aria-busy="true" :aria-label="t('loading')">
    <i v-for="width in [45, 90, 70]" :key="width" :style="{ width: `${width}%` }" />
  </div>
</template>

<style scoped>
.loading {
  display: grid;
  gap: 14px;
  padding: 20px 10px;
  animation: appear 0.3s 0.2s both; /* a quick load shows nothing */
}
i {
  height: 12px;
  border-radius: 6px;
  background: var(--hover);
}
@keyframes appear {
  from {
    opacity: 0;
  }
}
</style>
