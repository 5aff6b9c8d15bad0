<script setup lang="ts">
import PageFrame from '../components/PageFrame.vue'
import { t } from '../wording'
</script>

<template>
  <PageFrame :title="t('account')" />
</template>
